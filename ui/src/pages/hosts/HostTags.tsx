import type { Host } from "../../api/types.gen";
import { Tag } from "../../components/Tag";

export function HostTags({ host }: { host: Host }) {
  const protect = [...host.protect, ...host.inheritedProtect];
  return (
    <>
      {host.default && <Tag>Default</Tag>}
      {host.confirm && <Tag>Asks first</Tag>}
      {protect.length > 0 && <Tag title={protect.join(", ")}>{protect.length} protected</Tag>}
      {host.allowBinds.length > 0 && !host.lapsed && <Tag title={host.allowBinds.join(", ")}>{host.allowBinds.length} mountable</Tag>}
    </>
  );
}
