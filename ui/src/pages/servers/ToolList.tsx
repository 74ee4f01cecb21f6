import { Switch, Typography } from "@mui/material";
import { change } from "../../api/client";
import type { Server, ToolReport } from "../../api/types.gen";
import { useSetting } from "../../api/useSetting";
import { Problem } from "../../components/Problem";
import { Row, Rows } from "../../components/Rows";
import { Summary } from "../../components/Summary";
import { Tag } from "../../components/Tag";
import { size, without } from "../../format";

export function ToolList({ server, path, tools }: { server: Server; path: string; tools: ToolReport[] }) {
  const all = tools.map((tool) => tool.name);
  const on = useSetting(server.allTools ? all : server.tools, (names) =>
    change("servers", "PATCH", path, without(all, names).length === 0 ? { allTools: true } : { tools: names }),
  );
  return (
    <>
      <Problem>{on.error}</Problem>
      <Rows label="Tools">
        {tools.map(({ name, description, readOnly, bytes, withheld }) => (
          <Row key={name}>
            <Switch
              size="small"
              checked={on.value.includes(name)}
              onChange={(_, checked) => on.set(checked ? [...on.value, name] : without(on.value, [name]))}
              slotProps={{ input: { role: "switch", "aria-label": name } }}
            />
            <Summary title={name} tags={readOnly && <Tag>Read-only</Tag>}>
              <Typography variant="inherit" noWrap title={description}>
                {description}
              </Typography>
              {on.value.includes(name) && withheld && (
                <Typography variant="inherit" color="warning">
                  Withheld: {withheld}
                </Typography>
              )}
            </Summary>
            <Typography variant="body2" color="textSecondary">
              {bytes > 0 && size(bytes)}
            </Typography>
          </Row>
        ))}
      </Rows>
    </>
  );
}
