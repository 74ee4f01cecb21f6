import { startTransition, useEffect, useState } from "react";
import type { HostList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Code } from "../../components/Code";
import { Empty } from "../../components/Empty";
import { Field } from "../../components/Field";
import { Loaded } from "../../components/Loaded";
import { Rows } from "../../components/Rows";
import { Section } from "../../components/Section";
import { Warnings } from "../../components/Warnings";
import { HostRow } from "./HostRow";

const screenful = 10;

export function HostsPage() {
  const list = useResource<HostList>("/hosts", "hosts");
  const [filter, setFilter] = useState("");
  const searchable = filter !== "" || (list.data?.hosts.length ?? 0) > screenful;
  // The first screenful is painted before the rest is rendered.
  const [limit, setLimit] = useState(screenful);
  const loaded = list.data !== undefined;
  useEffect(() => {
    if (!loaded) return;
    const frame = requestAnimationFrame(() => startTransition(() => setLimit(Infinity)));
    return () => cancelAnimationFrame(frame);
  }, [loaded]);
  return (
    <Section
      title="Hosts"
      hint="Each Docker context is a host. Running assistants follow a change from their next call."
      actions={searchable && <Field type="search" label="Find a host" value={filter} onChange={setFilter} sx={{ width: 220 }} />}
    >
      <Loaded resource={list}>
        {({ hosts, levels, warnings }) => {
          const shown = hosts
            .filter((host) => `${host.name} ${host.endpoint}`.toLowerCase().includes(filter.toLowerCase()))
            .sort((a, b) => Number(b.default) - Number(a.default))
            .slice(0, limit);
          return (
            <>
              <Warnings>{warnings}</Warnings>
              {shown.length === 0 ? (
                <Empty title={filter ? "No host matches" : "No hosts"}>
                  Add one with <Code>docker context create NAME --docker host=ssh://USER@HOST</Code>
                </Empty>
              ) : (
                <Rows label="Hosts">
                  {shown.map((host) => (
                    <HostRow key={host.name} host={host} levels={levels} />
                  ))}
                </Rows>
              )}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
