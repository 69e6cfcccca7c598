#include "core/cgroup.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace howdah {
namespace {

using Folder = std::filesystem::path;

void tighten(std::optional<std::size_t>& bound, std::size_t value) {
    bound = std::min(bound.value_or(value), value);
}

/// A file that is missing, or that says "max" or -1, sets no bound.
void read_group(const Folder& group, CgroupLimits& limits) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        if (std::size_t bytes = 0; std::ifstream(group / file) >> bytes) {
            tighten(limits.memory_bytes, bytes);
        }
    }
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
        std::ifstream(group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) {
        tighten(limits.processors, (quota + period - 1) / period);
    }
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::filesystem::path& root) {
    CgroupLimits limits;
    std::ifstream lines(root / "proc/self/cgroup");
    // Version 2 has one line, without controllers. Version 1 mounts each list of controllers under its own name.
    for (std::string id, controllers, path;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
        // A container may see its own group as the top one, and none of the folders on the path.
        Folder group = root / "sys/fs/cgroup" / controllers;
        read_group(group, limits);
        for (const Folder& step : Folder(path).relative_path()) {
            group /= step;
            read_group(group, limits);
        }
    }
    return limits;
}

}  // namespace howdah
