// Counts the words, numbers and other marks of standard input.
#include <ctype.h>
#include <stdio.h>

enum Kind { Blank, Word, Number, Mark, KindCount };

static enum Kind kind_of(int letter, enum Kind before) {
  if (isalpha(letter) || letter == '_')
    return Word;
  if (isdigit(letter))
    return before == Word ? Word : Number;
  return isspace(letter) ? Blank : Mark;
}

int main(void) {
  unsigned long counts[KindCount] = {0};
  enum Kind before = Blank;
  for (int letter = getchar_unlocked(); letter != EOF; letter = getchar_unlocked()) {
    const enum Kind kind = kind_of(letter, before);
    if (kind != before || kind == Mark)
      ++counts[kind];
    before = kind;
  }
  printf("%lu words, %lu numbers, %lu marks\n", counts[Word], counts[Number], counts[Mark]);
  return 0;
}
