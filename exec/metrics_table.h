#pragma once

namespace howdah {
class Backends;
struct SystemTable;

/// `system.metrics`: the server's counters and gauges, in Prometheus's terms. A metric's samples come together.
SystemTable make_metrics_table(const Backends& backends);

}  // namespace howdah
