// Messages and events as JSON that is short enough to show.
#pragma once

#include <string>
#include <string_view>

#include "engine/rpc/frame.h"
#include "scenarios/report/page/data.h"
#include "sim/process.h"

namespace tabletop::page {

// What Describe gave, with long text and lists cut short, addresses as the names of processes, and numbers that
// JavaScript would round as text.
std::string Abridge(std::string_view described, const sim::Simulator& simulator);

// Abridged. The body of a method that no operation is known to use is shown as its bytes.
std::string DecodeMessage(const rpc::Header& header, std::string_view body, const sim::Simulator& simulator);

Happening HappeningOf(Time now, const sim::Process& process, std::string_view event, std::string_view described);
Happening EndOf(Time now, const sim::Process& process, std::string_view reason);

}  // namespace tabletop::page
