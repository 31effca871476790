package hipruntime

// A status is what a function returns: a hipError_t, or for a few functions a pointer.
type status uint64

const (
	success                  status = 0
	errInvalidValue          status = 1
	errOutOfMemory           status = 2
	errInvalidConfiguration  status = 9
	errInvalidDeviceFunction status = 98
	errInvalidDevice         status = 101
	errInvalidImage          status = 200
	errNoBinaryForGPU        status = 209
	errFileNotFound          status = 301
	errInvalidHandle         status = 400
	errNotFound              status = 500
	errLaunchFailure         status = 719
	errNotSupported          status = 801
)

var statusNames = map[status]string{
	success:                  "hipSuccess",
	errInvalidValue:          "hipErrorInvalidValue",
	errOutOfMemory:           "hipErrorOutOfMemory",
	errInvalidConfiguration:  "hipErrorInvalidConfiguration",
	errInvalidDeviceFunction: "hipErrorInvalidDeviceFunction",
	errInvalidDevice:         "hipErrorInvalidDevice",
	errInvalidImage:          "hipErrorInvalidImage",
	errNoBinaryForGPU:        "hipErrorNoBinaryForGpu",
	errFileNotFound:          "hipErrorFileNotFound",
	errInvalidHandle:         "hipErrorInvalidHandle",
	errNotFound:              "hipErrorNotFound",
	errLaunchFailure:         "hipErrorLaunchFailure",
	errNotSupported:          "hipErrorNotSupported",
}

func (s *session) getLastError(args) status {
	last := s.thread.lastError
	s.thread.lastError = success
	return last
}

func (s *session) peekAtLastError(args) status { return s.thread.lastError }

func (s *session) errorName(a args) status {
	name, ok := statusNames[status(uint32(a[0]))]
	if !ok {
		name = "hipErrorUnknown"
	}
	return s.constant(name)
}

// constant returns a pointer to text that lasts as long as the client does.
func (s *session) constant(text string) status {
	addr, ok := s.constants[text]
	if !ok {
		var data []byte
		addr, data = s.shared.take(uint64(len(text)) + 1)
		copy(data, text)
		s.constants[text] = addr
	}
	return status(addr)
}
