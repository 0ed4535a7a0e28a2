# pgo-build-cc, the compiler launcher.
