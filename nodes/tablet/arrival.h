#pragma once

#include <vector>

#include "engine/storage/row_edit.h"
#include "nodes/client/frontier.h"

namespace tabletop::tablet {

// A shipment as a tablet logs it, with nothing left to decide; or a tick, which has only the first two fields.
struct Arrival {
  uint32_t site = 0;       // Of the pairing.
  bool unsettles = false;  // It is a change, which the tablet must wait to see settled.
  std::vector<storage::RowEdit> edits;
  client::Frontier received;
  client::Frontier settled;
  bool peer_waits = false;
  bool peer_gave_up = false;
  TT_FIELDS(site, unsettles, edits, received, settled, peer_waits, peer_gave_up);
};

}  // namespace tabletop::tablet
