/* Prints docs/options.md from the library's table of options. */

#include <forebay.h>

#include <stdio.h>

static const char introduction[] =
    "# Options\n"
    "\n"
    "<!-- Printed by tests/capi/options_page.c from the table in core/manager/options.cpp. -->\n"
    "\n"
    "A pool takes these when it opens and through `configure`: as keywords in Python, and as\n"
    "`forebay_option` names and values in C. A change is made whole or not at all.\n"
    "\n"
    "- Names may have any letter case, and dashes for underscores.\n"
    "- `None` in Python, or `NULL` in C, gives the default.\n"
    "- A duration is a number of seconds, or has a unit: `us`, `ms`, `s`, `min`, `h` or `d`. One "
    "that\n"
    "  cannot be 0 is raised to at least 1 ms. One past a century counts as `off`.\n"
    "- In C, give a list's name once for each item. The new list replaces the old one.\n"
    "- `min_size` and `prewarm` may not exceed `max_size`. Set `password` or `password_file`, not "
    "both.\n"
    "\n"
    "| Option | Default | Meaning | Values |\n"
    "|---|---|---|---|\n";

int main(void) {
  fputs(introduction, stdout);
  for (size_t index = 0; index < forebay_option_count(); ++index) {
    forebay_option_info info = {sizeof info};
    if (forebay_option_describe(index, &info, NULL) != FOREBAY_OK) {
      return 1;
    }
    const char *quote = info.default_value[0] ? "`" : "";
    printf("| `%s` | %s%s%s | %s | %s |\n", info.name, quote, info.default_value, quote, info.help,
           info.range);
  }
  return 0;
}
