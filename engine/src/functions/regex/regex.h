/* Regular expressions, run by PCRE2 and searched for as Java's Matcher does.
 *
 * The host rewrites a Java pattern into one that means the same to PCRE2. Where that holds only for
 * some subjects, it adds a *guard*: a second pattern, for the characters that it must handle
 * itself. A search is left undecided if the guard matches. In ANSI mode that is also so if it takes
 * too many steps, since Java avoids some of the backtracking. */
#ifndef SERAC_FUNCTIONS_REGEX_REGEX_H
#define SERAC_FUNCTIONS_REGEX_REGEX_H

#include "expr/call.h"
#include "functions/text/utf8.h"

typedef struct Regex Regex;

/* Compiles a pattern and its guard, which may be empty. They last as long as the call. */
const Regex *regex_compile(const Call *call, Text pattern, Text guard);

/* The number of capturing groups. */
uint32_t regex_group_count(const Regex *regex);

/* A search through one subject. Only one at a time may use a Regex. */
typedef struct {
  const Regex *regex;
  Text subject; /* valid UTF-8 */
  size_t start; /* of the latest match */
  size_t end;
  size_t next; /* where the search goes on */
  bool undecided;
} Matcher;

/* Starts a search. */
Matcher matcher_start(const Regex *regex, Text subject);

/* Finds the next match; false if there is none, or if the search is undecided. */
bool matcher_find(Matcher *matcher);

/* A group of the latest match, empty if it took no part. Group 0 is the whole match. */
Text matcher_group(const Matcher *matcher, uint32_t group);

#endif
