//go:build ignore

// Pack is the last part of "make dist". Its arguments are the platforms.
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"timemachine/internal/setup/dist"
)

func main() {
	log.SetFlags(0)
	release := dist.Release{Source: "."}
	flag.StringVar(&release.Version, "version", "", "the version in the archives' names")
	flag.StringVar(&release.Built, "from", "", "holds a folder of programs for each platform")
	seconds := flag.Int64("time", 0, "the files' time, in seconds since 1970")
	dir := flag.String("to", "dist", "where to write")
	flag.Parse()
	release.Time, release.Platforms = time.Unix(*seconds, 0), flag.Args()
	files, err := release.Pack(*dir)
	if err != nil {
		log.Fatal("dist: ", err)
	}
	for _, file := range files {
		fmt.Println(file)
	}
}
