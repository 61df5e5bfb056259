#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "nodes/host/port.h"

namespace tabletop::host {

struct Page {
  int status = 200;
  std::string text;
};

// Answers one GET or HEAD on each connection with the plain text that `site` gives for its path, and hangs up. The
// caller stays a stranger to the Port, which so bounds its time.
Port::Handler ServeHttp(std::function<Page(std::string_view path)> site);

}  // namespace tabletop::host
