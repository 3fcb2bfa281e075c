import { useSignal } from "../session/signal";
import { CouncilLink } from "./CouncilLink";
import { councils } from "./councils";
import { useMattermost } from "./host";
import { Island } from "./Island";
import { useOverview } from "./overview";
import { PostFiles } from "./PostFiles";

/** Mattermost draws it under every post, so for most it asks nothing and draws nothing. */
export function UnderPost({ postId }: { postId: string }) {
  const post = useMattermost(({ posts }) => posts.posts[postId]);
  const council = useSignal(councils).findLast(({ thread }) => thread === postId);
  const overview = useOverview();
  if (!overview || !post || post.id === post.pending_post_id) return null;
  return (
    <>
      {council && (
        <Island place="post">
          <CouncilLink council={council} />
        </Island>
      )}
      {Boolean(post.file_ids?.length) && <PostFiles key={post.id} post={post} />}
    </>
  );
}
