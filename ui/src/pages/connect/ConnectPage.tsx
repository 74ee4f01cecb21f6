import type { Connections } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Loaded } from "../../components/Loaded";
import { Rows } from "../../components/Rows";
import { Section } from "../../components/Section";
import { AssistantRow } from "./AssistantRow";
import { PluginRow } from "./PluginRow";
import { Running } from "./Running";

export function ConnectPage() {
  const connections = useResource<Connections>("/connect", "connect");
  return (
    <Loaded resource={connections}>
      {({ plugin, assistants, running }) => (
        <>
          <Section title="CLI plugin" hint="Assistants start MCP Ops through this copy, so they work whether or not this page is open.">
            <Rows label="CLI plugin">
              <PluginRow plugin={plugin} />
            </Rows>
          </Section>
          <Section title="Running now" hint="Assistants that have MCP Ops open.">
            <Running assistants={running} />
          </Section>
          <Section title="Assistants" hint="Connecting adds one entry to the assistant's MCP config, and leaves the rest as it is.">
            <Rows label="Assistants">
              {assistants.map((assistant) => (
                <AssistantRow key={assistant.client} assistant={assistant} />
              ))}
            </Rows>
          </Section>
        </>
      )}
    </Loaded>
  );
}
