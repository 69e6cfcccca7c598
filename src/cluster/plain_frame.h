#pragma once
#include <string_view>

#include "cluster/link.h"

namespace howdah::cluster {

/// As `Frame::of`, without compression: for a peer on this machine, where copying bytes costs less than saving them.
Frame plain_frame(std::string_view message);

}  // namespace howdah::cluster
