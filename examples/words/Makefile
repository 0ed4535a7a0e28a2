PREFIX ?= /usr/local
CFLAGS = -O2 -Wall

words: words.o

install: words
	install -D words $(DESTDIR)$(PREFIX)/bin/words

clean:
	rm -f words words.o

.PHONY: install clean
