package watch

func openInotify(string, int) (source, string) { return nil, "this system has no inotify" }
