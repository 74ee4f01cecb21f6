import { alpha, Table, TableBody, TableCell, TableHead, TableRow } from "@mui/material";
import type { AuditEntry } from "../../api/types.gen";
import { Card } from "../../components/Card";
import { Entry } from "./Entry";

const widths = { Time: 120, Outcome: 110, Call: undefined, Host: 120, Assistant: 150, Took: 90 };

export function Entries({ entries }: { entries: AuditEntry[] }) {
  return (
    <Card sx={{ overflowX: "auto" }}>
      <Table
        size="small"
        aria-label="Activity"
        sx={({ palette }) => ({
          tableLayout: "fixed",
          minWidth: 820,
          "& :is(td, th)": { py: 1, verticalAlign: "baseline", overflowWrap: "anywhere" },
          "& tr > :last-child": { textAlign: "right" },
          "& tr:last-child td": { border: 0 },
          "& .refused": { bgcolor: alpha(palette.error.main, 0.08), boxShadow: `inset 3px 0 ${palette.error.main}` },
        })}
      >
        <TableHead>
          <TableRow>
            {Object.entries(widths).map(([title, width]) => (
              <TableCell key={title} sx={{ width }}>
                {title}
              </TableCell>
            ))}
          </TableRow>
        </TableHead>
        <TableBody>
          {entries.map((entry) => (
            <Entry key={entry.key} entry={entry} />
          ))}
        </TableBody>
      </Table>
    </Card>
  );
}
