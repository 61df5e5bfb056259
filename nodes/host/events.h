// What Env on Linux tells of itself.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/runtime/fields.h"

namespace tabletop::host {

struct Exited {
  static constexpr std::string_view kName = "host.exited";
  std::string reason;
  TT_FIELDS(reason);
};

// From the program: sets one series of its metrics.
struct GaugeRead {
  static constexpr std::string_view kName = "host.gauge-read";
  std::string gauge;
  std::string help;
  std::map<std::string, std::string> labels;
  double value = 0;
  TT_FIELDS(gauge, help, labels, value);
};

// One end would not have the other, for its certificate or its cluster's id.
struct PeerRefused {
  static constexpr std::string_view kName = "host.peer-refused";
  std::string peer;
  std::string reason;
  TT_FIELDS(peer, reason);
};

// It sent garbage, stalled, or held more than its share.
struct PeerCutOff {
  static constexpr std::string_view kName = "host.peer-cut-off";
  std::string peer;
  std::string reason;
  TT_FIELDS(peer, reason);
};

// A call did not get through.
struct PeerUnreachable {
  static constexpr std::string_view kName = "host.peer-unreachable";
  std::string peer;
  std::string reason;
  TT_FIELDS(peer, reason);
};

// A port could not take a call, most likely for want of descriptors.
struct AcceptFailed {
  static constexpr std::string_view kName = "host.accept-failed";
  std::string reason;
  TT_FIELDS(reason);
};

struct ConnectionLost {
  static constexpr std::string_view kName = "host.connection-lost";
  std::string peer;
  std::string reason;
  TT_FIELDS(peer, reason);
};

struct MessageDropped {
  static constexpr std::string_view kName = "host.message-dropped";
  std::string peer;
  ByteCount size = 0;
  ByteCount queued = 0;
  TT_FIELDS(peer, size, queued);
};

struct CertificatesReloaded {
  static constexpr std::string_view kName = "host.certificates-reloaded";
  std::string expires;
  TT_FIELDS(expires);
};

// The files changed and cannot be used, so those loaded before stay in force.
struct CertificatesUnusable {
  static constexpr std::string_view kName = "host.certificates-unusable";
  std::string reason;
  TT_FIELDS(reason);
};

struct DiskFailed {
  static constexpr std::string_view kName = "host.disk-failed";
  std::string reason;
  TT_FIELDS(reason);
};

}  // namespace tabletop::host
