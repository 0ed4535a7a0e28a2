// What each further backend compiles in training: common shapes of code, in every common type.
// It needs no header and no library, so clang takes it for any target. It is never run.
typedef __UINT8_TYPE__ U8;
typedef __INT16_TYPE__ I16;
typedef __INT32_TYPE__ I32;
typedef __UINT32_TYPE__ U32;
typedef __INT64_TYPE__ I64;
typedef __UINT64_TYPE__ U64;

void report(const char* what, int code, const void* detail);
void* allocate(U32 bytes);

#define FOR_NUMBERS(T)                                                                             \
  struct Node##T {                                                                                 \
    struct Node##T* child[2];                                                                      \
    T key;                                                                                         \
    unsigned depth : 5, red : 1;                                                                   \
    U8 name[20];                                                                                   \
  };                                                                                               \
  static T last_##T;                                                                               \
  struct Node##T* insert_##T(struct Node##T* root, const struct Node##T* model) {                  \
    struct Node##T** place = &root;                                                                \
    unsigned depth = 0;                                                                            \
    for (; *place && (*place)->key != model->key; ++depth)                                         \
      place = &(*place)->child[(*place)->key < model->key];                                        \
    *place = *place ? 0 : allocate(sizeof *model);                                                 \
    if (!*place) {                                                                                 \
      report("cannot insert " #T, (int)depth, model);                                              \
      return 0;                                                                                    \
    }                                                                                              \
    **place = *model;                                                                              \
    (*place)->depth = depth;                                                                       \
    (*place)->red = !root->red;                                                                    \
    last_##T = model->key;                                                                         \
    return root;                                                                                   \
  }                                                                                                \
  void sort_##T(T items[], int count) {                                                            \
    for (int gap = count >> 1; gap > 0; gap >>= 1)                                                 \
      for (int i = gap, j = i; i < count; j = ++i) {                                               \
        const T item = items[i];                                                                   \
        for (; j >= gap && items[j - gap] > item; j -= gap)                                        \
          items[j] = items[j - gap];                                                               \
        items[j] = item;                                                                           \
      }                                                                                            \
  }                                                                                                \
  void multiply_##T(T out[], const T left[], const T right[], int size) {                          \
    for (int row = 0; row < size; ++row)                                                           \
      for (int k = 0; k < size; ++k)                                                               \
        for (int i = 0; i < size; ++i)                                                             \
          out[(row * size) + i] += left[(row * size) + k] * right[(k * size) + i];                 \
  }                                                                                                \
  T interpret_##T(const U8* code, const T constants[], T (*call)(T, int)) {                        \
    T stack[16] = {last_##T};                                                                      \
    for (int top = 1; top > 0 && top < 15; ++code) {                                               \
      const T a = stack[top - 1];                                                                  \
      const T b = stack[top];                                                                      \
      switch (*code & 7) {                                                                         \
      case 0:                                                                                      \
        stack[++top] = constants[*code >> 3];                                                      \
        break;                                                                                     \
      case 1:                                                                                      \
        stack[--top] = (T)(a + b);                                                                 \
        break;                                                                                     \
      case 2:                                                                                      \
        stack[--top] = (T)((a * b) - 1000);                                                        \
        break;                                                                                     \
      case 3:                                                                                      \
        stack[--top] = a < b ? a : b;                                                              \
        break;                                                                                     \
      case 4:                                                                                      \
        stack[top] = QUOTIENT(T, a, b);                                                            \
        break;                                                                                     \
      case 5:                                                                                      \
        stack[top] = CALL(call, b, top);                                                           \
        break;                                                                                     \
      case 6:                                                                                      \
        sort_##T(stack, top);                                                                      \
        break;                                                                                     \
      default:                                                                                     \
        code += b > 0 ? *code >> 3 : 0;                                                            \
      }                                                                                            \
    }                                                                                              \
    return stack[0];                                                                               \
  }

#define FOR_INTEGERS(T)                                                                            \
  FOR_NUMBERS(T)                                                                                   \
  U64 hash_##T(const T items[], U32 count, volatile T seen[]) {                                    \
    U64 state = 0x9e3779b97f4a7c15ULL;                                                             \
    for (U32 i = 0; i < count; ++i) {                                                              \
      state = ((state << 23 | state >> 41) ^ (U64)items[i]) * 0x100000001b3ULL;                    \
      state += (U64)__builtin_popcount((unsigned)state & 0xff0U) << (items[i] & 31);               \
      seen[i % 10] |= (T)(state >> 7 & ~state);                                                    \
    }                                                                                              \
    return state;                                                                                  \
  }

#ifdef __SPIRV__ // It has no indirect calls.
#define CALL(function, a, b) (a)
#else
#define CALL(function, a, b) function(a, b)
#endif

#ifdef __bpf__ // It has no signed division, and no floating point.
#define QUOTIENT(T, a, b) (T)((U64)(a) / (U64)(b))
#else
#define QUOTIENT(T, a, b) (T)((a) / (b))
FOR_NUMBERS(float)
FOR_NUMBERS(double)
#endif
FOR_INTEGERS(U8)
FOR_INTEGERS(I16)
FOR_INTEGERS(I32)
FOR_INTEGERS(U32)
FOR_INTEGERS(I64)
FOR_INTEGERS(U64)
