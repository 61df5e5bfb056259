"""What the driver asks about a table while it plans a job."""

from dataclasses import dataclass, replace

from tabletop_spark.api import GET_TABLE, SAMPLE_ROW_KEYS
from tabletop_spark.connection import Connection, GatewayError, Gateways

# A gateway that has never answered more likely has the wrong address or certificate than a passing fault.
_FIRST_CONTACT_SECONDS = 10


@dataclass(frozen=True)
class Table:
    gateways: Gateways
    name: str

    def families(self) -> list[str]:
        impatient = replace(self.gateways, retry_seconds=min(self.gateways.retry_seconds, _FIRST_CONTACT_SECONDS))
        with Connection(impatient) as connection:
            [table] = connection.fetch(GET_TABLE, GET_TABLE.request(name=self.name))
        return sorted(table.column_families)

    def sample_keys(self) -> list[bytes]:
        """Keys that cut the table into parts. There are none for a caller who may read only some families."""
        with Connection(self.gateways) as connection:
            try:
                samples = connection.fetch(SAMPLE_ROW_KEYS, SAMPLE_ROW_KEYS.request(table_name=self.name))
            except GatewayError as error:
                if error.code != "PERMISSION_DENIED":
                    raise
                return []
        return [sample.row_key for sample in samples]
