#ifndef LIBRARY_H
#define LIBRARY_H

#include <forebay.h>

/* The tests call fb.acquire for forebay_acquire, and so on. */
struct library {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define FUNCTION(name) __typeof__(forebay_##name) *name;
#include "functions.inc"
#undef FUNCTION
};

extern struct library fb;

/* From linked.c or loaded.c. */
void library_load(void);
void library_unload(void);

#endif
