/* Sums a capture's like connections into flows, and sends them to the parent. */
#pragma once

#include "scanner/network/connections.h"
#include "scanner/worker/channel.h"

/* With the names that DNS answers gave. Every name is redacted first. */
void flows_send(struct connections *connections, struct channel *channel);
