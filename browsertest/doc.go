// Package browsertest opens the pages of tm report in headless Chromium.
//
// Its tests need the build tag "browser", and chromium on PATH or in $CHROMIUM:
//
//	make browser-test
//
// With TM_SCREENSHOTS=DIR they also save pictures of the pages there.
package browsertest
