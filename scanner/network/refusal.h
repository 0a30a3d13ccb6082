/* Tells a refusal by this namespace's own filter from one that came back over the network. */
#pragma once

#include "scanner/model/address.h"

/* True if it is one of this namespace's. Nothing is sent. */
bool refusal_address_is_own(struct address address);
/* For a peer that has just refused a TCP connection. It connects again, a few times at most. */
bool refusal_is_local(struct peer peer);
