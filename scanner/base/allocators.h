/* Makes a failed allocation in cJSON or libcrypto end the process, as one of ours does. cJSON would
 * take it for bad JSON or leave a value out, and libcrypto can crash. Call it before either is
 * used.
 */
#pragma once

void allocators_install(void);
