import { showChecks } from "./checks.js";
import { showChunks } from "./chunks.js";
import { seek, zoom } from "./clock.js";
import { data } from "./data.js";
import { byId } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { showFaultLanes } from "./fault_lanes.js";
import { showFloor } from "./floor.js";
import { showOperations } from "./operations.js";
import { showOutages } from "./outages.js";
import { showPlots } from "./plots.js";
import { showSlider } from "./slider.js";
import { showStory } from "./story.js";
import { showSummary } from "./summary.js";
import { showTablets } from "./tablets.js";

/** The failure, or the middle of the longest outage, or of the first fault. */
function tellingMoment() {
  const { summary, evidence, disruptions, floor } = data;
  if (evidence.length > 0) return evidence[0].at ?? summary.end;
  const span = disruptions.toSorted((a, b) => b.state - a.state)[0] ?? floor.faults.spans[0];
  return span ? (span.from + span.until) / 2 : (summary.serving + summary.lifted) / 2;
}

// The quiet in which the cluster settles may be far longer than the scenario.
const moment = tellingMoment();
zoom(0, 1.3 * Math.max(data.summary.lifted, moment));
seek(moment);

showSummary(byId("summary"));
showEvidence(byId("evidence"));
showSlider(byId("slider"));
showFaultLanes(byId("fault-lanes"));
showPlots(byId("plots"));
showStory(byId("story"));
showFloor(byId("floor"));
showTablets(byId("tablets"));
showChunks(byId("chunks"));
showOutages(byId("outages"));
showOperations(byId("operations"));
showChecks(byId("checks"));
