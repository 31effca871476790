// Package atexit clears up for work that a signal has cut short.
package atexit

import (
	"errors"
	"slices"
	"sync"
)

var (
	mutex   sync.Mutex
	pending []func() error
)

// Register returns clearUp as a function that runs only once. [Run] calls it if the caller has not.
func Register(clearUp func() error) func() error {
	mutex.Lock()
	defer mutex.Unlock()
	pending = append(pending, sync.OnceValue(clearUp))
	return pending[len(pending)-1]
}

// Run calls the registered functions, the last first, and waits for any that has already started.
func Run() (err error) {
	mutex.Lock()
	defer mutex.Unlock()
	for _, clearUp := range slices.Backward(pending) {
		err = errors.Join(err, clearUp())
	}
	return err
}
