package format

import (
	"runtime"
	"sync"
)

// maxWorkers bounds the memory in flight. More would only wait for the steps
// that cannot be shared: reading, and the caller's own work.
const maxWorkers = 4

// inOrder passes items through three steps. take readies the next item, or
// reports that there is none; calls to it never overlap. work runs on several
// cores at once, each time on the core that took the item, whose cache holds it.
// use runs on the caller's goroutine, in the order taken, and its error ends the
// whole. Items are reused, and no step runs after inOrder returns.
func inOrder[T any](take func(*T) bool, work func(*T), use func(*T) error) error {
	type slot struct {
		item T
		done chan struct{}
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	slots := 2*workers + 2
	free, taken := make(chan *slot, slots), make(chan *slot, slots)
	for range slots {
		free <- &slot{done: make(chan struct{}, 1)}
	}

	var (
		mu    sync.Mutex // guards take and ended
		ended bool
		stop  = make(chan struct{})
		wg    sync.WaitGroup
	)
	tryTake := func(s *slot) bool {
		mu.Lock()
		defer mu.Unlock()
		select {
		case <-stop:
			return false
		default:
		}
		if !ended && take(&s.item) {
			taken <- s
			return true
		}
		if !ended {
			ended = true
			close(taken)
		}
		return false
	}
	for range workers {
		wg.Go(func() {
			for s := range free {
				if !tryTake(s) {
					return
				}
				work(&s.item)
				s.done <- struct{}{}
			}
		})
	}
	defer wg.Wait()
	defer close(free)
	defer close(stop)

	for s := range taken {
		<-s.done
		if err := use(&s.item); err != nil {
			return err
		}
		free <- s
	}
	return nil
}
