package helper

// flagsName has no type in it, so a library has one such kernel however many solutions use it.
func flagsName(Helper) string { return "WSFlags" }

func flagsSymbols(h Helper) []string { return []string{h.Name()} }

// flagsText clears Stream-K's flags, for a workspace that may hold anything.
func flagsText(h Helper) (string, error) {
	return "KERNEL(256) " + h.Name() + `(GLOBAL u32 *flags, u32 flagCount) {
  u32 id = groupX() * 256 + threadX();
  if (id < flagCount) flags[id] = 0;
}
`, nil
}
