#include <hip/hip_runtime_api.h>

#include <cstdio>

#if FROM_DEFINES != 8 || defined(FROM_LOCAL_DEFINES) || defined(FROM_COPTS) || !defined(SIMULATED)
#error only defines reach those who depend on a library
#endif

#define SPELL(word) #word
#define NAME(macro) SPELL(macro)

int one();
void scale(int *x, int count);

int main(int argc, char **) {
  int x = one(), *device = nullptr;
  (void)hipMalloc(&device, sizeof x);
  (void)hipMemcpy(device, &x, sizeof x, hipMemcpyHostToDevice);
  scale(device, argc > 1 ? 64 : 1);
  (void)hipMemcpy(&x, device, sizeof x, hipMemcpyDeviceToHost);
  std::printf("scaled to %d\nbuilt for %s, to be simulated\n", x, NAME(GPU));
}
