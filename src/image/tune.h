#include <stdlib.h>
#define TUNE(name, value) (getenv(name) ? (unsigned)atoi(getenv(name)) : (unsigned)(value))
