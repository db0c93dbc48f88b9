#include "library.h"

struct library fb = {
#define FUNCTION(name) forebay_##name,
#include "functions.inc"
};

/* The dynamic linker does both, at start and at exit. */
void library_load(void) {}
void library_unload(void) {}
