package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// progress prints a build's messages and, on a terminal, a bar below them.
type progress struct {
	w        io.Writer
	terminal bool
	mutex    sync.Mutex
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w}
	if file, ok := w.(*os.File); ok {
		_, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
		p.terminal = err == nil && os.Getenv("TERM") != "dumb"
	}
	return p
}

const (
	clearLine = "\r\x1b[K"
	barWidth  = 30
)

func (p *progress) Step(phase string, done, total int) {
	if !p.terminal {
		return
	}
	line := clearLine
	if done < total {
		line += fmt.Sprintf("%-8s [%-*s] %d/%d", phase, barWidth, strings.Repeat("=", barWidth*done/total), done, total)
	}
	p.print(line)
}

func (p *progress) Message(text string) {
	if p.terminal {
		text = clearLine + text
	}
	p.print(text + "\n")
}

func (p *progress) print(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprint(p.w, text)
}
