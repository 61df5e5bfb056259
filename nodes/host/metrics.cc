#include "nodes/host/metrics.h"

#include <absl/container/flat_hash_map.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "engine/rpc/method_names.h"
#include "nodes/host/events.h"
#include "nodes/host/log_level.h"
#include "nodes/host/usage.h"

namespace tabletop::host {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;

Histogram::BucketBoundaries LatencyBuckets() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10};
}

Family<Counter>& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

Family<Histogram>& Histograms(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

// The calls of one side. Finding a series by its labels is slow, so each is found once.
class CallSeries {
 public:
  CallSeries(Family<Counter>& counts, Family<Histogram>& times) : counts_(counts), times_(times) {}

  void Note(rpc::MethodId method, absl::StatusCode outcome, Duration took) {
    // A peer may send any method and any code, and must not be able to make series without end.
    const std::string_view name = rpc::NameOf(method);
    if (name.empty()) method = 0;
    if (outcome < absl::StatusCode::kOk || outcome > absl::StatusCode::kUnauthenticated) {
      outcome = absl::StatusCode::kUnknown;
    }

    auto& [count, time] = found_[{method, outcome}];
    if (count == nullptr) {
      const std::string label(name.empty() ? "unknown" : name);
      count = &counts_.Add({{"method", label}, {"code", absl::StatusCodeToString(outcome)}});
      time = &times_.Add({{"method", label}}, LatencyBuckets());
    }
    count->Increment();
    time->Observe(Seconds(took));
  }

 private:
  Family<Counter>& counts_;
  Family<Histogram>& times_;
  absl::flat_hash_map<std::pair<rpc::MethodId, absl::StatusCode>, std::pair<Counter*, Histogram*>> found_;
};

class PrometheusMetrics final : public Metrics {
 public:
  // A series that began at 1 would show no increase, so those that are alerted on begin at 0.
  PrometheusMetrics() {
    for (const LogLevel level : {LogLevel::kWarning, LogLevel::kError}) {
      for (const std::string_view name : EventsAt(level)) EventCounter(name);
    }
    DiskErrorCounter(absl::StatusCode::kResourceExhausted);
    DiskErrorCounter(absl::StatusCode::kUnavailable);
  }

  void Count(const Event& event) override {
    Counter*& counter = event_counters_[event.type_id()];
    if (counter == nullptr) counter = &EventCounter(event.name());
    counter->Increment();
    if (const auto* read = event.As<GaugeRead>()) {
      prometheus::BuildGauge()
          .Name(read->gauge)
          .Help(read->help)
          .Register(registry_)
          .Add(read->labels)
          .Set(read->value);
    }
  }

  void Note(Side side, uint32_t method, absl::StatusCode outcome, Duration took) override {
    (side == Side::kServer ? served_ : called_).Note(method, outcome, took);
  }

  void NoteSync(Duration took) override { syncs_.Observe(Seconds(took)); }
  void NoteDiskError(absl::StatusCode code) override { DiskErrorCounter(code).Increment(); }

  std::string Render(const Readings& readings) override {
    prometheus::Registry now;
    const auto gauge = [&](const char* name, const char* help, double value) {
      prometheus::BuildGauge().Name(name).Help(help).Register(now).Add({}).Set(value);
    };
    const auto total = [&](const char* name, const char* help, double value) {
      Counters(now, name, help).Add({}).Increment(value);
    };

    gauge("tabletop_healthy", "Whether /healthz answers 200.", readings.healthy ? 1 : 0);
    const Transport::Readings& network = readings.network;
    gauge("tabletop_connections", "Connections open to and from peers.", network.connections);
    gauge("tabletop_network_buffered_bytes", "Bytes waiting to be sent, or received in part.", network.buffered);
    total("tabletop_network_sent_bytes_total", "Bytes sent to peers.", network.sent);
    total("tabletop_network_received_bytes_total", "Bytes received from peers.", network.received);
    if (network.certificate_expiry) {
      gauge("tabletop_certificate_expiry_timestamp_seconds", "When its certificate or its authority's runs out.",
            Seconds(network.certificate_expiry->time_since_epoch()));
    }
    if (readings.disk) {
      gauge("tabletop_disk_capacity_bytes", "The size of its directory's file system.", readings.disk->capacity);
      gauge("tabletop_disk_free_bytes", "The room left on its directory's file system.", readings.disk->free);
    }
    const Usage usage = MeasureUsage();
    gauge("process_resident_memory_bytes", "Resident memory.", usage.resident);
    total("process_cpu_seconds_total", "User and system time.", Seconds(usage.cpu));
    gauge("process_open_fds", "Open file descriptors.", usage.descriptors);
    gauge("process_max_fds", "The limit on open file descriptors.", MaxDescriptors());
    gauge("process_start_time_seconds", "When it started.", Seconds(started_.time_since_epoch()));

    const prometheus::TextSerializer text;
    return text.Serialize(now.Collect()) + text.Serialize(registry_.Collect());
  }

 private:
  Counter& EventCounter(std::string_view name) {
    return events_.Add({{"event", std::string(name)}, {"level", std::string(NameOf(LevelOf(name)))}});
  }

  Counter& DiskErrorCounter(absl::StatusCode code) {
    return disk_errors_.Add({{"code", absl::StatusCodeToString(code)}});
  }

  WallTime started_ = std::chrono::system_clock::now();
  prometheus::Registry registry_;
  Family<Counter>& events_ = Counters(registry_, "tabletop_events_total", "Events, whether logged or not.");
  absl::flat_hash_map<uint64_t, Counter*> event_counters_;
  CallSeries served_{Counters(registry_, "tabletop_rpc_served_total", "Requests answered."),
                     Histograms(registry_, "tabletop_rpc_served_seconds", "Time taken to answer requests.")};
  CallSeries called_{Counters(registry_, "tabletop_rpc_calls_total", "Requests made."),
                     Histograms(registry_, "tabletop_rpc_call_seconds", "Time spent waiting for replies.")};
  Family<Counter>& disk_errors_ = Counters(registry_, "tabletop_disk_errors_total", "Calls to the disk that failed.");
  Histogram& syncs_ =
      Histograms(registry_, "tabletop_disk_sync_seconds", "Time taken by syncs.").Add({}, LatencyBuckets());
};

}  // namespace

std::unique_ptr<Metrics> Metrics::Create() { return std::make_unique<PrometheusMetrics>(); }

}  // namespace tabletop::host
