// What the process's control groups allow it, as in a container or under systemd.
#pragma once
#include <cstddef>
#include <filesystem>
#include <optional>

namespace howdah {

/// Each is the tightest bound among the process's own groups and those above them, in either version of cgroups.
struct CgroupLimits {
    std::optional<std::size_t> memory_bytes;
    std::optional<std::size_t> processors;
};

/// `root` is the folder that holds /proc and /sys.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace howdah
