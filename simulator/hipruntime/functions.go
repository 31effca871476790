package hipruntime

import (
	"fmt"
	"maps"
	"slices"
)

type function struct {
	call func(*session, args) status
	// notAnError is set when the result must not become the thread's last error.
	notAnError bool
}

// functions is all that the shim exports. Every call has finished when it returns, so the
// asynchronous ones are the same as the plain ones and there is never anything to wait for.
var functions = map[string]function{
	"hipGetLastError":    {(*session).getLastError, true},
	"hipExtGetLastError": {(*session).getLastError, true},
	"hipPeekAtLastError": {(*session).peekAtLastError, true},
	"hipGetErrorName":    {(*session).errorName, true},
	"hipGetErrorString":  {(*session).errorName, true},

	"hipInit":                     {call: succeed},
	"hipRuntimeGetVersion":        {call: give(runtimeVersion)},
	"hipGetDeviceCount":           {call: give(1)},
	"hipGetDevice":                {call: give(0)},
	"hipSetDevice":                {call: (*session).setDevice},
	"hipGetDevicePropertiesR0600": {call: (*session).deviceProperties},
	"hipDeviceGetAttribute":       {call: (*session).deviceAttribute},
	"hipDeviceSynchronize":        {call: succeed},

	"hipStreamCreate":          {call: (*session).createStream},
	"hipStreamCreateWithFlags": {call: (*session).createStream},
	"hipStreamDestroy":         {call: succeed},
	"hipStreamSynchronize":     {call: succeed},
	"hipStreamQuery":           {call: succeed},
	"hipStreamWaitEvent":       {call: succeed},
	"hipStreamIsCapturing":     {call: (*session).streamIsCapturing},
	"hipEventCreate":           {call: (*session).createEvent},
	"hipEventCreateWithFlags":  {call: (*session).createEvent},
	"hipEventDestroy":          {call: (*session).destroyEvent},
	"hipEventRecord":           {call: (*session).recordEvent},
	"hipEventSynchronize":      {call: succeed},
	"hipEventElapsedTime":      {call: (*session).elapsedTime},

	"hipMalloc":        {call: (*session).malloc},
	"hipMallocAsync":   {call: (*session).malloc},
	"hipHostMalloc":    {call: (*session).hostMalloc},
	"hipMallocManaged": {call: (*session).hostMalloc},
	"hipFree":          {call: (*session).free},
	"hipFreeAsync":     {call: (*session).free},
	"hipHostFree":      {call: (*session).free},
	"hipMemGetInfo":    {call: (*session).memoryInfo},
	"hipMemset":        {call: (*session).memset},
	"hipMemsetAsync":   {call: (*session).memset},
	"hipMemcpy":        {call: (*session).memcpy},
	"hipMemcpyAsync":   {call: (*session).memcpy},
	"hipMemcpyHtoD":    {call: (*session).memcpy},
	"hipMemcpyDtoH":    {call: (*session).memcpy},
	"hipMemcpy2D":      {call: (*session).memcpy2D},
	"hipMemcpy2DAsync": {call: (*session).memcpy2D},

	// Freed memory goes back at once, so the pool is always empty.
	"hipDeviceGetDefaultMemPool": {call: (*session).defaultPool},
	"hipMemPoolTrimTo":           {call: succeed},

	"hipModuleLoad":            {call: (*session).loadModule},
	"hipModuleLoadData":        {call: (*session).loadModuleData},
	"hipModuleUnload":          {call: (*session).unloadModule},
	"hipModuleGetFunction":     {call: (*session).getFunction},
	"hipModuleLaunchKernel":    {call: (*session).launchInWorkgroups},
	"hipExtModuleLaunchKernel": {call: (*session).launchInWorkItems},

	// What clang's <<< >>> syntax calls.
	"__hipRegisterFatBinary":     {(*session).registerFatBinary, true},
	"__hipUnregisterFatBinary":   {call: succeed},
	"__hipRegisterFunction":      {call: (*session).registerFunction},
	"__hipRegisterVar":           {call: succeed},
	"__hipPushCallConfiguration": {call: (*session).pushConfiguration},
	"__hipPopCallConfiguration":  {call: (*session).popConfiguration},
	"hipExtLaunchKernel":         {call: (*session).launchBetweenEvents},
	"hipLaunchKernel":            {call: (*session).launchRegistered},

	// hipBLASLt's clients link ROCm SMI to read clock rates, which a simulator does not have.
	"rsmi_init":                        {call: succeed},
	"rsmi_num_monitor_devices":         {call: give(1)},
	"rsmi_status_string":               {call: (*session).smiStatusString},
	"rsmi_dev_pci_id_get":              {call: (*session).smiPCIAddress},
	"rsmi_dev_gpu_clk_freq_get":        {smiNotSupported, true},
	"rsmi_dev_gpu_metrics_info_get":    {smiNotSupported, true},
	"rsmi_dev_metrics_xcd_counter_get": {smiNotSupported, true},
}

// functionNames numbers the functions for the shim.
var functionNames = slices.Sorted(maps.Keys(functions))

func (r *Runtime) function(number int) function {
	if number < len(functionNames) {
		return functions[functionNames[number]]
	}
	return function{call: func(s *session, _ args) status {
		s.fail(fmt.Errorf("the program called %s, which the stand-in HIP runtime lacks", r.lacking[number-len(functionNames)]))
		return errNotSupported
	}}
}

func (s *session) streamIsCapturing(a args) status { return s.client.store(a[1], int32(0)) }

func succeed(*session, args) status { return success }

// give makes a function that stores a constant through its one argument.
func give(value int32) func(*session, args) status {
	return func(s *session, a args) status { return s.client.store(a[0], value) }
}

func smiNotSupported(*session, args) status { return 2 }

func (s *session) smiStatusString(a args) status {
	return s.client.store(a[1], s.constant("the simulator has no ROCm SMI"))
}

// smiPCIAddress agrees with the device's properties, where the address is all zeros.
func (s *session) smiPCIAddress(a args) status { return s.client.store(a[1], uint64(0)) }
