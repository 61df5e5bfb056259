// Google's own client, kept from looking for credentials or for anything beyond `address`.
import { Bigtable } from "@google-cloud/bigtable";
import { PassThroughClient } from "google-auth-library";

process.env.NO_GCE_CHECK = "true";
process.env.METADATA_SERVER_DETECTION = "none";

export const googleClient = (address) =>
  new Bigtable({ projectId: "p", apiEndpoint: address, authClient: new PassThroughClient(), metricsEnabled: false });
