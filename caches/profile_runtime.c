// Linked into every program and library of an instrumented clang stage. It decides where counts go,
// and mends the ways in which the profile runtime loses or invents them.
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Each module has its own copy of the runtime. Configure probes have none, so these are weak.
#define FROM_RUNTIME extern __attribute__((weak, visibility("hidden")))
FROM_RUNTIME void set_profile_name(const char* pattern) __asm__("__llvm_profile_set_filename");
FROM_RUNTIME void reset_counters(void) __asm__("__llvm_profile_reset_counters");
FROM_RUNTIME char* next_value_node __asm__("CurrentVNode");
FROM_RUNTIME char* end_of_value_nodes __asm__("EndVNode");
FROM_RUNTIME const ElfW(Ehdr) module_header __asm__("__ehdr_start");

enum { MAX_ID_BYTES = 32, MAX_PATH_BYTES = 4096 };

// A file that exists from the start of a process to its orderly exit. One that is left over tells
// pgo-build of counts that were lost.
static char running_file[MAX_PATH_BYTES];
static size_t running_prefix_size;
static pid_t running_process;

static size_t note_aligned(size_t size) { return (size + 3) & ~(size_t)3; }

// Writes this module's build id as hexadecimal digits.
static void read_build_id(char* digits) {
  const char* start = (const char*)&module_header;
  const ElfW(Phdr)* segments = (const ElfW(Phdr)*)(start + module_header.e_phoff);
  size_t first_address = 0;
  for (int i = 0; i < module_header.e_phnum; ++i)
    if (segments[i].p_type == PT_LOAD && segments[i].p_offset == 0)
      first_address = segments[i].p_vaddr;
  for (int i = 0; i < module_header.e_phnum; ++i) {
    for (size_t at = 0; segments[i].p_type == PT_NOTE && at < segments[i].p_filesz;) {
      const ElfW(Nhdr)* note =
          (const ElfW(Nhdr)*)(start + segments[i].p_vaddr - first_address + at);
      const unsigned char* value = (const unsigned char*)(note + 1) + note_aligned(note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= MAX_ID_BYTES)
        for (size_t byte = 0; byte < note->n_descsz; ++byte)
          snprintf(digits + (2 * byte), 3, "%02x", value[byte]);
      at += sizeof *note + note_aligned(note->n_namesz) + note_aligned(note->n_descsz);
    }
  }
}

// The runtime's pool holds about one value for each site, and drops the rest. Untouched pages of a
// larger one cost nothing.
static void enlarge_value_pool(void) {
  const size_t size = (size_t)64 << 20;
  char* pool =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pool != MAP_FAILED && &next_value_node != NULL && &end_of_value_nodes != NULL) {
    next_value_node = pool;
    end_of_value_nodes = pool + size;
  }
}

static void mark_running(void) {
  running_process = getpid();
  snprintf(running_file + running_prefix_size, sizeof running_file - running_prefix_size,
           "%d.running", running_process);
  close(open(running_file, O_WRONLY | O_CREAT, 0666));
}

// Runs before the runtime's own constructor, which keeps a name that is already set.
__attribute__((constructor(1))) static void start_profile(void) {
  if (set_profile_name == NULL)
    return;
  const char* folder = getenv("PGO_BUILD_PROFILE_DIR");
  const int continuous = getenv("PGO_BUILD_PROFILE_CONTINUOUS") != NULL;
  if (folder == NULL && getenv("LLVM_PROFILE_FILE") == NULL) {
    set_profile_name("/dev/null"); // A generator that the build runs is no training.
    return;
  }
  if (!continuous) {
    enlarge_value_pool();
    // A forked child would count again all that its parent had counted.
    if (reset_counters != NULL)
      pthread_atfork(NULL, NULL, reset_counters);
  }
  if (folder == NULL)
    return;

  // Processes merge into one file, which holds indirect-call targets as raw addresses. So only
  // copies of one module at one address may share it. In continuous mode the file is the counters
  // themselves, and processes that shared one would lose each other's increments.
  char id[(2 * MAX_ID_BYTES) + 1] = "";
  read_build_id(id);
  char name[MAX_PATH_BYTES];
  snprintf(name, sizeof name, "%s/id%s-%p-%s.profraw", folder, id, (const void*)&module_header,
           continuous ? "%p-%m%c" : "%4m");
  set_profile_name(name);
  if (!continuous) {
    snprintf(running_file, sizeof running_file, "%s/id%s-", folder, id);
    running_prefix_size = strlen(running_file);
    mark_running();
    pthread_atfork(NULL, NULL, mark_running);
  }
}

__attribute__((destructor)) static void end_profile(void) {
  if (running_process == getpid())
    unlink(running_file);
}
