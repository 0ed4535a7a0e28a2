/* Collects a contextual profile (LLVM 22, CTXP format 4) from a program that knows nothing of it.
 *
 * Compile this file without profile flags, and link it with libclang_rt.ctx_profile. If
 * PGO_BUILD_PROFILE_DIR is set, each process leaves one file in that folder when it exits. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The runtime's interface, as llvm/ProfileData/CtxInstrContextNode.h lays it out. */

struct context {
  uint64_t guid;
  const struct context* next; /* Another target of the same call. */
  uint32_t counter_count;
  uint32_t callsite_count;
  uint64_t counters[]; /* Followed by a list of callees for each call site. */
};

struct function_data {
  void* next;
  void* entry_address;
  void* root;
};

/* The runtime calls a C++ object: a pointer to these functions, each of which takes it first. */
struct writer_methods {
  void (*start_roots)(void*);
  void (*write_root)(void*, const struct context*, const struct context*, uint64_t);
  void (*end_roots)(void*);
  void (*start_flat)(void*);
  void (*write_flat)(void*, uint64_t, const uint64_t*, size_t);
  void (*end_flat)(void*);
};

void __llvm_ctx_profile_start_collection(unsigned seconds_to_detect_roots);
bool __llvm_ctx_profile_fetch(const struct writer_methods** writer);
void __llvm_ctx_profile_release_context(struct function_data* function);
extern __thread void* __llvm_ctx_profile_current_context_root;

/* LLVM's bitstream. */

enum { BLOCK_INFO = 0, PROFILE = 8, ROOTS, ROOT, CALLEE, FLAT_LIST, FLAT, UNHANDLED };
enum { VERSION = 1, GUID, CALLSITE, COUNTERS, ROOT_ENTRIES };

/* Not from malloc, which may be the program's own instrumented code while the runtime is locked. */
static unsigned char* bytes;
static size_t capacity;
static size_t bit_count;
static size_t section;

static void put_bits(uint64_t value, unsigned width) {
  for (unsigned bit = 0; bit < width; ++bit, ++bit_count)
    if (bit_count / 8 < capacity)
      bytes[bit_count / 8] |= (unsigned char)((value >> bit & 1) << bit_count % 8);
}

static void put_number(uint64_t value, unsigned width) {
  do {
    put_bits(value, width - 1);
    value >>= width - 1;
    put_bits(value != 0, 1);
  } while (value != 0);
}

static void put_record(unsigned id, const uint64_t* values, size_t count) {
  put_bits(3, 2);
  put_number(id, 6);
  put_number(count, 6);
  for (size_t index = 0; index < count; ++index)
    put_number(values[index], 6);
}

static void put_value(unsigned id, uint64_t value) { put_record(id, &value, 1); }

/* Returns the place of the block's size, for end_block. */
static size_t enter_block(unsigned id) {
  put_bits(1, 2);
  put_number(id, 8);
  put_number(2, 4);
  bit_count += -bit_count % 32 + 32;
  return bit_count - 32;
}

static void end_block(size_t size_place) {
  put_bits(0, 2);
  const size_t end = bit_count + -bit_count % 32;
  bit_count = size_place;
  put_bits((end - size_place) / 32 - 1, 32);
  bit_count = end;
}

/* The profile. */

static void write_callees(const struct context* caller) {
  const struct context* const* callees = (const void*)(caller->counters + caller->counter_count);
  for (uint32_t callsite = 0; callsite < caller->callsite_count; ++callsite) {
    for (const struct context* callee = callees[callsite]; callee; callee = callee->next) {
      const size_t block = enter_block(CALLEE);
      put_value(GUID, callee->guid);
      put_value(CALLSITE, callsite);
      put_record(COUNTERS, callee->counters, callee->counter_count);
      write_callees(callee);
      end_block(block);
    }
  }
}

static void write_flat(void* self, uint64_t guid, const uint64_t* counters, size_t count) {
  (void)self;
  const size_t block = enter_block(FLAT);
  put_value(GUID, guid);
  put_record(COUNTERS, counters, count);
  end_block(block);
}

static void write_root(void* self, const struct context* root, const struct context* unhandled,
                       uint64_t entries) {
  if (root->counters[0] == 0)
    return;
  const size_t block = enter_block(ROOT);
  put_value(GUID, root->guid);
  put_value(ROOT_ENTRIES, entries);
  put_record(COUNTERS, root->counters, root->counter_count);
  const size_t list = enter_block(UNHANDLED);
  for (; unhandled; unhandled = unhandled->next)
    write_flat(self, unhandled->guid, unhandled->counters, unhandled->counter_count);
  end_block(list);
  write_callees(root);
  end_block(block);
}

static void start_roots(void* self) {
  (void)self;
  section = enter_block(ROOTS);
}

static void start_flat(void* self) {
  (void)self;
  section = enter_block(FLAT_LIST);
}

static void end_section(void* self) {
  (void)self;
  end_block(section);
}

/* Returns what went wrong, or null. */
static void* encode_profile(void* unused) {
  (void)unused;
  static const struct writer_methods methods = {start_roots, write_root, end_section,
                                                start_flat,  write_flat, end_section};
  const struct writer_methods* writer = &methods;
  for (const char* magic = "CTXP"; *magic; ++magic)
    put_bits((uint64_t)*magic, 8);
  end_block(enter_block(BLOCK_INFO));
  const size_t block = enter_block(PROFILE);
  put_value(VERSION, 4);
  const bool valid = __llvm_ctx_profile_fetch(&writer);
  end_block(block);
  if (!valid)
    return "the runtime found its contexts invalid";
  return bit_count / 8 > capacity ? "the profile is larger than 1 GiB" : NULL;
}

/* The process. */

static char file_pattern[PATH_MAX + 32];

/* The runtime waits until no thread is inside a root, which may be never, and a recursive program
 * leaves a deep tree: hence a thread with a deadline and a large stack. */
static const char* encode_on_a_thread(void) {
  capacity = (size_t)1 << 30;
  bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
               -1, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)256 << 20);
  pthread_t thread;
  if (bytes == MAP_FAILED || pthread_create(&thread, &attributes, encode_profile, NULL) != 0)
    return "out of memory";
  void* problem = NULL;
  for (size_t seen = SIZE_MAX, now; (now = __atomic_load_n(&bit_count, __ATOMIC_RELAXED)) != seen;
       seen = now) {
    const struct timespec deadline = {time(NULL) + 10, 0};
    if (pthread_timedjoin_np(thread, &problem, &deadline) == 0)
      return problem;
  }
  return "another thread stays inside a root: choose a root that returns";
}

static const char* save_profile(void) {
  const int file = mkstemps(file_pattern, (int)strlen(".ctxprofdata"));
  FILE* stream = file < 0 ? NULL : fdopen(file, "wb");
  if (!stream || fwrite(bytes, bit_count / 8, 1, stream) != 1 || fclose(stream) != 0)
    return strerror(errno);
  return NULL;
}

/* Priority 101 runs after the program's own destructors, and before its constructors. */
__attribute__((destructor(101))) static void finish_collection(void) {
  if (!file_pattern[0])
    return;
  /* If exit was called below a root, this thread still holds that root's lock. */
  struct function_data current = {NULL, NULL, __llvm_ctx_profile_current_context_root};
  if (current.root)
    __llvm_ctx_profile_release_context(&current);
  const char* problem = encode_on_a_thread();
  if (!problem)
    problem = save_profile();
  if (problem)
    fprintf(stderr, "pgo-build: cannot write the contextual profile %s: %s\n", file_pattern,
            problem);
}

/* A program and its shared libraries share one runtime, and so this flag: one of them collects. */
__attribute__((visibility("default"))) bool __pgo_build_collecting;

__attribute__((constructor(101))) static void start_collection(void) {
  const char* folder = getenv("PGO_BUILD_PROFILE_DIR");
  if (!folder || !folder[0] || __pgo_build_collecting)
    return;
  __pgo_build_collecting = true;
  mkdir(folder, 0777);
  char absolute[PATH_MAX]; /* The program may change its working folder. */
  snprintf(file_pattern, sizeof file_pattern, "%s/XXXXXX.ctxprofdata",
           realpath(folder, absolute) ? absolute : folder);
  /* The runtime greets on standard error, which would fail tests that compare it. */
  const int saved = dup(STDERR_FILENO);
  close(STDERR_FILENO);
  __llvm_ctx_profile_start_collection(0);
  dup2(saved, STDERR_FILENO);
  close(saved);
}
