"""The parts of the Cloud Bigtable API that the connector uses, as plain protobuf messages.

Only the definitions come from Google's package. Its clients, which look for credentials, are never made.
"""

import base64
import warnings
from typing import Any, NamedTuple

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # They concern those clients.
    from google.cloud.bigtable_admin_v2 import types as admin
    from google.cloud.bigtable_v2 import types as data

Message = Any  # protobuf makes its classes as it runs.


class Method(NamedTuple):
    path: str
    request: Any
    response: Any


def _plain(wrapper: Any) -> Any:
    """The class inside one of Google's wrappers, whose fields are several times as quick."""
    return wrapper.pb()


_DATA = "/google.bigtable.v2.Bigtable"
_ADMIN = "/google.bigtable.admin.v2.BigtableTableAdmin"

GET_TABLE = Method(f"{_ADMIN}/GetTable", _plain(admin.GetTableRequest), _plain(admin.Table))
SAMPLE_ROW_KEYS = Method(
    f"{_DATA}/SampleRowKeys", _plain(data.SampleRowKeysRequest), _plain(data.SampleRowKeysResponse)
)
READ_ROWS = Method(f"{_DATA}/ReadRows", _plain(data.ReadRowsRequest), _plain(data.ReadRowsResponse))
MUTATE_ROWS = Method(f"{_DATA}/MutateRows", _plain(data.MutateRowsRequest), _plain(data.MutateRowsResponse))

Entry = _plain(data.MutateRowsRequest.Entry)

# Has a scan say how far it has got, even while its filter passes nothing.
_FEATURES = _plain(data.FeatureFlags)(last_scanned_row_responses=True)
FEATURES_HEADER = ("bigtable-features", base64.urlsafe_b64encode(_FEATURES.SerializeToString()).decode())
