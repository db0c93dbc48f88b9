#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

struct library fb;
static void *handle;

static void require(int success) {
  if (!success) {
    fprintf(stderr, "%s\n", dlerror());
    exit(EXIT_FAILURE);
  }
}

static void find(void *function, const char *name) {
  require((*(void **)function = dlsym(handle, name)) != NULL);
}

void library_load(void) {
  require((handle = dlopen(LIBRARY_PATH, RTLD_NOW | RTLD_LOCAL)) != NULL);
#define FUNCTION(name) find(&fb.name, "forebay_" #name);
#include "functions.inc"
}

void library_unload(void) { require(dlclose(handle) == 0); }
