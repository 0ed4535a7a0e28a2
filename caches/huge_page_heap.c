// Linked into the programs of a toolchain. A compiler chases pointers through a heap of hundreds of
// megabytes, so this puts the start of glibc's heap on huge pages, which many kernels give only
// when asked.
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
enum {
  HEAP_BYTES = 256 << 20, // Address space only, until it is used.
  USUAL_PAD_BYTES = 128 << 10,
  LARGEST_IN_HEAP = 32 << 20
};

__attribute__((constructor(101))) static void put_heap_on_huge_pages(void) {
  if (getenv("GLIBC_TUNABLES") != NULL)
    return;
  mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
  mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);

  // One allocation makes the heap grow by the pad. If it fails, or another allocator serves it,
  // the range stays empty.
  char* start = sbrk(0);
  mallopt(M_TOP_PAD, HEAP_BYTES);
  void* volatile block = malloc(1 << 20);
  mallopt(M_TOP_PAD, USUAL_PAD_BYTES);
  free(block);
  start -= (size_t)start % (size_t)getpagesize();
  madvise(start, (size_t)((char*)sbrk(0) - start), MADV_HUGEPAGE);
}
#endif
