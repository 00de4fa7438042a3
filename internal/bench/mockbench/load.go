package mockbench

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const connections = 16

// A server is a running process, whose every answer must be a 200 with body.
type server struct {
	process *exec.Cmd
	address string
	body    []byte
	sent    int
	err     error // the first
}

func start(body string, command ...string) (*server, error) {
	s := &server{process: exec.Command(command[0], command[1:]...), body: []byte(body)}
	s.process.Stderr = os.Stderr
	stdout, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("%s printed no URL: %w", command[0], err)
	}
	_, s.address, _ = strings.Cut(strings.TrimSpace(line), "http://")
	return s, nil
}

func (s *server) stop() {
	_ = s.process.Process.Kill() // it may have ended
	_ = s.process.Wait()
}

// load sends count requests, and returns how many were answered in a second.
func (s *server) load(count int, path func(n int) string) float64 {
	var taken atomic.Int64
	var clients sync.WaitGroup
	errs := make([]error, connections)
	started := time.Now()
	for i := range connections {
		clients.Go(func() {
			errs[i] = s.ask(func() string {
				if n := int(taken.Add(1)); n <= count {
					return path(s.sent + n)
				}
				return ""
			})
		})
	}
	clients.Wait()
	s.sent, s.err = s.sent+count, cmp.Or(s.err, cmp.Or(errs...))
	return float64(count) / time.Since(started).Seconds()
}

// ask requests paths on one connection until next gives "". It is no net/http
// client, whose own cost would hide the difference between the servers.
func (s *server) ask(next func() string) error {
	conn, err := net.Dial("tcp", s.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(5 * time.Minute)); err != nil {
		return err
	}
	buffer := make([]byte, 4096)
	for path := next(); path != ""; path = next() {
		if _, err := conn.Write(fmt.Appendf(buffer[:0], "GET %s HTTP/1.1\r\nHost: %s\r\n\r\n", path, s.address)); err != nil {
			return err
		}
		for read := 0; !bytes.HasSuffix(buffer[:read], s.body); {
			n, err := conn.Read(buffer[read:])
			if read += n; err != nil {
				return err
			}
			if !bytes.HasPrefix(buffer[:read], []byte("HTTP/1.1 200")) || read == len(buffer) {
				return errors.New("a wrong answer for " + path)
			}
		}
	}
	return nil
}

func (s *server) memory() string {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", s.process.Process.Pid))
	var pages, resident int
	if _, err := fmt.Sscan(string(statm), &pages, &resident); err != nil {
		return "measured only on Linux"
	}
	return fmt.Sprintf("%d MiB", resident*os.Getpagesize()>>20)
}
