package isolate

// Guard says in a sentence whether the project is safe from a command in a copy. It is "" for an overlay.
func (s *Setup) Guard() string {
	if s.Mode == Overlay {
		return ""
	}
	return "The real project is not guarded."
}
