import { alpha, Table, TableBody, TableCell, TableHead, TableRow } from "@mui/material";
import type { AuditEntry } from "../../api/types.gen";
import { Card } from "../../components/Card";
import { Entry } from "./Entry";

const widths = { Time: 120, Outcome: 110, Call: undefined, Host: 120, Assistant: 150, Took: 90 };

export function Entries({ entries }: { entries: AuditEntry[] }) {
  return (
    <Card sx={{ overflow: "hidden" }}>
      <Table
        size="small"
        aria-label="Activity"
        sx={({ breakpoints, palette }) => ({
          tableLayout: "fixed",
          "& :is(td, th)": { py: 1, verticalAlign: "baseline", overflowWrap: "anywhere" },
          "& tr > :last-child": { textAlign: "right" },
          "& tr:last-child td": { border: 0 },
          "& .refused": { bgcolor: alpha(palette.error.main, 0.08), boxShadow: `inset 3px 0 ${palette.error.main}` },
          // Without room for six columns, each call goes on a line of its own below the rest.
          [breakpoints.down("md")]: {
            "& thead": { display: "none" },
            "& tr": { display: "flex", flexWrap: "wrap", alignItems: "baseline", gap: "2px 12px", px: 2, py: 1 },
            "& tr + tr": { borderTop: 1, borderColor: "divider" },
            "& tr td": { p: 0, border: 0 },
            "& td:nth-of-type(3)": { order: 1, width: "100%" },
          },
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
