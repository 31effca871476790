package hipruntime

import (
	"bufio"
	"encoding/binary"
	"io"
)

// The orders that shim.c.in obeys while a call is open.
const (
	orderReturn = iota
	orderRead
	orderWrite
	orderStringLength
	orderMap
)

// args holds a call's arguments, one to a word. The upper half of a 32-bit argument is junk.
type args [13]uint64

// A request is one call of the client's.
type request struct {
	Function, Thread uint64
	Args             args
}

// A client is the process at the other end of the shim. After a failed transfer, reads give zeros
// and err tells the session to stop, so callers need not check each one.
type client struct {
	conn *bufio.ReadWriter
	err  error
}

// newClient buffers orders until an answer is needed, so that most calls wake the client only once.
func newClient(conn io.ReadWriter) *client {
	return &client{conn: bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}
}

func (c *client) send(p []byte) {
	if c.err == nil {
		_, c.err = c.conn.Write(p)
	}
}

func (c *client) receive(p []byte) {
	if c.err == nil {
		c.err = c.conn.Flush()
	}
	if c.err == nil {
		_, c.err = io.ReadFull(c.conn, p)
	}
}

func (c *client) order(operation, value, size uint64) {
	c.send(encode([3]uint64{operation, value, size}))
}

func (c *client) ask(operation, value, size uint64) uint64 {
	c.order(operation, value, size)
	var answer [8]byte
	c.receive(answer[:])
	return binary.LittleEndian.Uint64(answer[:])
}

// next waits for a call, and returns false when the client has gone.
func (c *client) next(r *request) bool {
	p := make([]byte, binary.Size(r))
	if c.receive(p); c.err == nil {
		_, c.err = binary.Decode(p, binary.LittleEndian, r)
	}
	return c.err == nil
}

// ReadAt reads the client's memory.
func (c *client) ReadAt(p []byte, addr int64) (int, error) {
	c.read(uint64(addr), p)
	if c.err != nil {
		return 0, c.err
	}
	return len(p), nil
}

func (c *client) read(addr uint64, p []byte) {
	c.order(orderRead, addr, uint64(len(p)))
	c.receive(p)
}

func (c *client) write(addr uint64, p []byte) {
	c.order(orderWrite, addr, uint64(len(p)))
	c.send(p)
}

func (c *client) word(addr uint64) uint64 {
	var p [8]byte
	c.read(addr, p[:])
	return binary.LittleEndian.Uint64(p[:])
}

func (c *client) text(addr uint64) string {
	if addr == 0 {
		return ""
	}
	p := make([]byte, c.ask(orderStringLength, addr, 0))
	c.read(addr, p)
	return string(p)
}

// store writes a fixed-size value through a pointer that the client passed for a result.
func (c *client) store(addr uint64, value any) status {
	if addr == 0 {
		return errInvalidValue
	}
	c.write(addr, encode(value))
	return success
}

func encode(value any) []byte {
	p, err := binary.Append(nil, binary.LittleEndian, value)
	if err != nil {
		panic(err) // Only a value of no fixed size fails, which is this package's own mistake.
	}
	return p
}
