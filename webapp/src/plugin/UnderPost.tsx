import { useSignal } from "../session/signal";
import { CouncilLink } from "./CouncilLink";
import { councils } from "./councils";
import { useMattermost } from "./host";
import { Island } from "./Island";
import { toKeep } from "./library";
import { useOverview } from "./overview";
import { PostFiles } from "./PostFiles";

/** Mattermost draws it under every post, so for most it asks nothing and draws nothing. */
export function UnderPost({ postId }: { postId: string }) {
  const post = useMattermost(({ posts }) => posts.posts[postId]);
  const council = useSignal(councils).findLast(({ thread }) => thread === postId);
  const overview = useOverview();
  const chosen = useSignal(toKeep);
  if (!overview || !post || post.id === post.pending_post_id) return null;
  const files = post.file_ids ?? [];
  const isAwaited = files.some((file) => chosen.includes(file)); // even if its seat has left
  const hasChoice = isAwaited || (files.length > 0 && post.channel_id in overview.seated);
  return (
    <>
      {council && (
        <Island place="post">
          <CouncilLink council={council} />
        </Island>
      )}
      {hasChoice && <PostFiles key={post.id} post={post} isAwaited={isAwaited} />}
    </>
  );
}
