import { Button } from "@mui/material";
import { change } from "../../api/client";
import type { Plugin } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { Problem } from "../../components/Problem";
import { Row } from "../../components/Rows";
import { Status } from "../../components/Status";
import { Summary } from "../../components/Summary";
import { Tag } from "../../components/Tag";

export function PluginRow({ plugin }: { plugin: Plugin }) {
  const action = useAction();
  return (
    <Row>
      <Summary title="docker mcpops" tags={plugin.current && <Tag>{plugin.version}</Tag>}>
        {plugin.path}
      </Summary>
      {plugin.current && <Status tone="good">Installed</Status>}
      {plugin.installed && !plugin.current && <Status tone="warn">Another build is installed</Status>}
      {!plugin.current && (
        <Button variant="contained" loading={action.busy} onClick={() => action.run(() => change("connect", "POST", "/plugin"))}>
          {plugin.installed ? "Update plugin" : "Install plugin"}
        </Button>
      )}
      <Problem onClose={action.dismiss}>{action.error}</Problem>
    </Row>
  );
}
