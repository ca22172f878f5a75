package prove

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

// cacheLife is short because results also depend on what no snapshot holds, such as installed packages.
const cacheLife = time.Hour

const cachePrefix = "proof-results-"

// Cache keeps one check's results by snapshot. It is disposable, so it has no
// errors, and a nil one keeps nothing.
type Cache struct {
	file    string
	results map[string]cachedResult
}

type cachedResult struct {
	Outcome
	Time time.Time `json:"time"`
}

// OpenCache opens the results of the check that key describes in full, and removes those that have expired.
func OpenCache(st *store.Store, key ...any) *Cache {
	words, _ := json.Marshal(key)
	c := &Cache{file: st.CacheFile(fmt.Sprintf("%s%x", cachePrefix, sha256.Sum256(words)))}
	disk.RemoveOld(filepath.Dir(c.file), cachePrefix, cacheLife)
	if data, err := os.ReadFile(c.file); err != nil || json.Unmarshal(data, &c.results) != nil || c.results == nil {
		c.results = map[string]cachedResult{}
	}
	return c
}

// Forget drops every result.
func (c *Cache) Forget() {
	if c != nil {
		clear(c.results)
		_ = os.Remove(c.file)
	}
}

func (c *Cache) get(id string) (Outcome, bool) {
	if c == nil {
		return Outcome{}, false
	}
	r := c.results[id]
	return r.Outcome, time.Since(r.Time).Abs() < cacheLife && (r.Verdict == Pass || r.Verdict == Fail)
}

// put leaves skips out, since a timeout or a missing tool need not happen again.
func (c *Cache) put(id string, o Outcome) {
	if c == nil || o.Verdict == Skip || slices.Contains(slices.Collect(maps.Values(o.Tests)), Skip) {
		return
	}
	c.results[id] = cachedResult{Outcome{Verdict: o.Verdict, Failing: o.Failing, Tests: o.Tests, Errors: o.Errors}, time.Now()}
	if data, err := json.Marshal(c.results); err == nil {
		_ = disk.Publish(c.file, data)
	}
}
