#include "unwind/own_code.h"

struct rule_cache own_rules;
