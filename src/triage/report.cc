#include "triage/report.h"
