// Linked into the programs of a toolchain. A compiler's hot code spans more small pages than the
// processor has TLB entries, so this asks for the files to be cached and mapped in 2 MB pieces.
// Nothing is copied for each process. A kernel or file system that cannot do it refuses each call.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PIECE_BYTES = 2 << 20, ADVICE_COLLAPSE = 25 }; // MADV_COLLAPSE, of Linux 6.1.

struct Request {
  int advice;
  char* probe; // The piece of code that is nearest to this file's, if the program has one.
};

static void put_code_on_huge_pages(void);

static int advise_segments(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  struct Request* request = data;
  const char* name = object->dlpi_name;
  const int is_program = name[0] == '\0';
  if (!is_program && strstr(name, "/libLLVM") == NULL && strstr(name, "/libclang-cpp") == NULL)
    return 0;
  const uintptr_t whole = ~(uintptr_t)(PIECE_BYTES - 1);
  const uintptr_t here = (uintptr_t)put_code_on_huge_pages;
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[i];
    const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    const uintptr_t first = (start + PIECE_BYTES - 1) & whole;
    const uintptr_t end = (start + segment->p_filesz) & whole;
    // A piece of the file can be mapped only where its address is aligned like its offset.
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) != 0 || first >= end ||
        (start - segment->p_offset) % PIECE_BYTES != 0)
      continue;
    char* pieces = (char*)first; // NOLINT(performance-no-int-to-ptr): the loader gives numbers.
    if (madvise(pieces, end - first, request->advice) != 0 || (segment->p_flags & PF_X) == 0)
      continue;
    if (first <= here && here < end)
      request->probe = pieces + ((here & whole) - first);
    else if (request->probe == NULL)
      request->probe = pieces;
  }
  return 0;
}

static long page_faults(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

// One fault maps all of a huge page.
static int is_on_small_pages(const volatile char* piece) {
  (void)piece[0];
  const long before = page_faults();
  (void)piece[PIECE_BYTES / 2];
  (void)piece[PIECE_BYTES - 1];
  return page_faults() != before;
}

// MADV_COLLAPSE ignores this setting.
static int system_allows_huge_pages(void) {
  char setting[64] = "";
  const int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  const ssize_t size = read(file, setting, sizeof setting - 1);
  close(file);
  return size > 0 && strstr(setting, "[never]") == NULL;
}

__attribute__((constructor(101))) static void put_code_on_huge_pages(void) {
  const int saved = errno;
  struct Request request = {MADV_HUGEPAGE, NULL};
  dl_iterate_phdr(advise_segments, &request);
  // That covers what is read from now on. What tar or cp left in the cache is gathered once, for
  // all later processes. Where that cannot be done, a start costs only the first attempt.
  if (request.probe != NULL && is_on_small_pages(request.probe) && system_allows_huge_pages() &&
      madvise(request.probe, PIECE_BYTES, ADVICE_COLLAPSE) == 0) {
    request.advice = ADVICE_COLLAPSE;
    dl_iterate_phdr(advise_segments, &request);
  }
  errno = saved;
}
