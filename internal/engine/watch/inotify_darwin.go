package watch

func openInotify(string, int) (source, string) { return nil, noInotify }
