package dev.tidemark.internal.page;

import dev.tidemark.StoreFullException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The writer's pages. A page is private, and edited in place, from when it is created or copied until the next
 * {@link #writeOut}. It has the current generation, and every write-out starts a new one, so no two versions of a page
 * share a generation.
 *
 * <p>Pages that commits keep rewriting go to the {@link PageCache} and not to the file.
 *
 * <p>A page of the file can rot after its first touch, and what is copied out of it gets a new checksum. So {@link
 * #makePrivate} checks its copy, and whatever else takes rows or pointers from a page must {@link #check} it first.
 *
 * <p>Work runs from {@link #begin} to the next {@code begin} or to {@link #rollBack}.
 */
public final class PageWriter implements PageSource {
    /** Takes one cached page, or a run in the file, that the work no longer uses but that was there before it began. */
    public interface Graveyard {
        void bury(int firstPage, int count, long birthGeneration);
    }

    /** Completes a private page just before it is sealed. */
    public interface Finisher {
        void finish(PageSource pages, int page, long generation);
    }

    private static final int WRITE_BEHIND_PAGES = 256;

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a rollback need not make it.
    private static final Runnable NOTHING = () -> {};

    private final PageFile file;
    private final FreeSpace space;
    private final Caching caching;
    private final int budgetPages;
    private final Finisher finisher;
    private final PageSource uncounted = this::locate;
    private final PageSource checking = (page, expectedGeneration, view) -> {
        read(page, expectedGeneration, view);
        check(view);
    };
    private final Frames frames;
    private final EvictionWatch evictions = new EvictionWatch();

    private long lastGeneration;
    private long generation;
    private long generationBefore;

    private Graveyard graveyard = (page, count, birth) -> {};
    private PageSet taken = new PageSet();

    private int[] sparePages = new int[16];
    private int spareCount;
    private int filledPages;
    private Runnable beforeWriteOut = NOTHING;

    private Purpose purpose = Purpose.GROWING;

    private long pagesRead;
    private long pagesGained;

    public PageWriter(PageFile file, FreeSpace space, long lastGeneration, PageLimits limits, Finisher finisher) {
        this.file = file;
        this.space = space;
        this.lastGeneration = lastGeneration;
        this.caching = new Caching(file, limits);
        this.frames = new Frames(file.memory());
        this.budgetPages = limits.privatePages();
        this.finisher = finisher;
    }

    public void begin(Graveyard newGraveyard) {
        graveyard = newGraveyard;
        generationBefore = lastGeneration;
        generation = ++lastGeneration;
        space.begin();
        taken = new PageSet();
        purpose = Purpose.GROWING;
        caching.begin();
    }

    public void rollBack() {
        beforeWriteOut = NOTHING;
        frames.clear();
        spareCount = 0;
        filledPages = 0;
        space.rollBack(taken);
        caching.rollBack();
        taken = new PageSet();
    }

    public void setPurpose(Purpose next) {
        if (purpose != Purpose.RECOVERING) {
            purpose = next;
        }
        if (purpose == Purpose.RECOVERING) {
            caching.stop();
        }
    }

    /** Starts one change to the tree under {@code rootPage}. A buffer's leaves are cached even if they are not hot. */
    public void startChange(int rootPage, Purpose next, boolean isBuffer) {
        setPurpose(next);
        caching.startChange(rootPage, isBuffer);
    }

    /** The most pages that may be cached now. It follows what other stores take and give back. */
    public int cacheRoomPages() {
        return caching.roomPages();
    }

    /** Whether the leaf is in memory or was used a moment ago. From now on it was. */
    public boolean touch(PageView leaf) {
        boolean isHot = isPrivate(leaf) || caching.isHot(leaf.page());
        if (!isHot) {
            caching.noteUsed(leaf.page());
        }
        return isHot;
    }

    /** Pages created less pages freed, ever. The difference across a change is what its tree gained. */
    public long pagesGained() {
        return pagesGained;
    }

    /** Returns whether caching has stopped, in which case a tree that has just changed must be written back. */
    public boolean stopCachingIfFull() {
        return caching.stopIfFull();
    }

    /** Sends the pages that follow to the file, where the claims have kept room for them. */
    public void startWriteBack() {
        setPurpose(space.purposeOfWriteBack());
        caching.stop();
    }

    /** No page has a higher generation. */
    public long lastGeneration() {
        return lastGeneration;
    }

    /** The pages read since the last call. */
    public long takePagesRead() {
        long count = pagesRead;
        pagesRead = 0;
        return count;
    }

    @Override
    public void read(int page, long expectedGeneration, PageView view) {
        pagesRead++;
        locate(page, expectedGeneration, view);
    }

    /** For the engine's checks of its own work, which are no part of an operation's cost in pages. */
    public PageSource uncounted() {
        return uncounted;
    }

    /** Reads pages and {@linkplain #check checks} each. */
    public PageSource checking() {
        return checking;
    }

    /** Throws {@code CorruptStoreException} if the page is in the file, and its checksum no longer matches. */
    public void check(PageView view) {
        if (!isPrivate(view) && !PageCache.isCached(view.page())) {
            file.check(view.buffer, view.base, view.page());
        }
    }

    private void locate(int page, long expectedGeneration, PageView view) {
        if (expectedGeneration == generation && !PageCache.isCached(page)) {
            point(view, frames.find(page));
        } else {
            evictions.beforeTouching(file, page);
            file.read(page, expectedGeneration, view);
        }
    }

    private void point(PageView view, int frame) {
        view.pointAt(frames.buffer(frame), frames.base(frame), frames.page(frame), generation);
    }

    public boolean isPrivate(PageView view) {
        return view.generation() == generation;
    }

    /** Points {@code view} at a new private page, whose bytes are undefined. */
    public void create(PageView view, boolean isInner) {
        pagesGained++;
        place(view, caching.wants(isInner, false));
    }

    private void place(PageView view, boolean isCached) {
        if (isCached) {
            space.claim(purpose);
            caching.create(generation, view);
        } else {
            point(view, newFrame());
        }
    }

    /** Points {@code view} at a private copy of its page, unless it is private already. */
    public void makePrivate(PageView view, boolean isInner) {
        if (!isPrivate(view)) {
            // A copy gives its original back at the next flush, so on a full disk it may borrow from the reserve.
            Purpose outer = purpose;
            if (space.isDiskFull()) {
                setPurpose(Purpose.MAKING_ROOM);
            }
            copy(view, caching.wants(isInner, caching.isHot(view.page())));
            purpose = outer;
        }
    }

    /** Points {@code view} at a copy of its cached page, which {@code stream} takes to the file. */
    public void writeBack(PageView view, PageStream stream) {
        int page = view.page();
        long birth = view.generation();
        releaseClaim(page);
        stream.copy(view, allocate());
        caching.noteUsed(view.page());
        discard(page, birth);
    }

    private void copy(PageView view, boolean isCached) {
        ByteBuffer source = view.buffer;
        int sourceBase = view.base;
        int page = view.page();
        long birth = view.generation();
        // The copy may need the room that the page had claimed, but must not take the page's own place.
        releaseClaim(page);
        place(view, isCached);
        view.buffer.put(view.base, source, sourceBase, PageFormat.SIZE);
        boolean isIntact = PageCache.isCached(page) || PageFormat.isIntact(view.buffer, view.base, page);
        PageFormat.setGeneration(view.buffer, view.base, generation);
        if (!isIntact) {
            throw file.badChecksum(page);
        }
        discard(page, birth);
    }

    /** For any page that leaves the newest trees. */
    private void releaseClaim(int page) {
        if (PageCache.isCached(page)) {
            space.releaseClaim();
        }
    }

    private int newFrame() {
        return spareCount > 0 ? frames.find(sparePages[--spareCount]) : frames.add(allocate());
    }

    /** A page of the file, which the caller must write. */
    public int allocate() {
        int page = space.allocate(purpose);
        taken.add(page);
        return page;
    }

    public void free(int page, long birthGeneration) {
        pagesGained--;
        releaseClaim(page);
        discard(page, birthGeneration);
    }

    /** Frees pages that have consecutive numbers and one generation. */
    public void free(int firstPage, int count, long birthGeneration) {
        if (birthGeneration <= generationBefore && !PageCache.isCached(firstPage)) {
            pagesGained -= count;
            graveyard.bury(firstPage, count, birthGeneration);
        } else {
            for (int i = 0; i < count; i++) {
                free(firstPage + i, birthGeneration);
            }
        }
    }

    private void discard(int page, long birthGeneration) {
        if (birthGeneration <= generationBefore) {
            graveyard.bury(page, 1, birthGeneration);
        } else if (PageCache.isCached(page)) {
            file.cache().free(page);
        } else if (birthGeneration != generation) {
            space.free(page);
        } else {
            if (spareCount == sparePages.length) {
                sparePages = Arrays.copyOf(sparePages, 2 * spareCount);
            }
            int frame = frames.find(page);
            PageFormat.setKind(frames.buffer(frame), frames.base(frame), PageFormat.UNUSED);
            sparePages[spareCount++] = page;
        }
    }

    /** Starts pages that go straight to the file, under a generation of their own. */
    public PageStream stream() {
        return new PageStream(file, ++lastGeneration);
    }

    /** Says that an ascending run has filled a private page and will not come back to it. */
    public void notePageFilled() {
        filledPages++;
    }

    /**
     * Whether to {@link #writeOut} before the work is over. Besides a want of memory, there are two reasons. Pages
     * that an ordered load has filled gain nothing by waiting. And a large value cannot use the page of a spare frame,
     * so a replay that kept many could need more room than its commits did.
     */
    public boolean isOverBudget() {
        return frames.count() >= budgetPages
                || (frames.count() >= MemoryPool.SLAB_PAGES
                        && file.memory().heldPages() > file.memory().allowancePages())
                || caching.isOverBudget()
                || (filledPages >= WRITE_BEHIND_PAGES && filledPages >= frames.count() / 8 * 7)
                || spareCount > space.reserveForDeletes() / 4;
    }

    /** Puts off an edit of private pages until they are written, or until another is put off. */
    public void beforeWriteOut(Runnable edit) {
        beforeWriteOut.run();
        beforeWriteOut = edit;
    }

    /** Writes every private page that is not cached, unsynced. Spare ones are written too, so that no free page is a hole. */
    public void writeOut() {
        beforeWriteOut(NOTHING);

        caching.finishPages(page -> finisher.finish(uncounted, page, generation));
        for (int frame = 0; frame < frames.count(); frame++) {
            if (PageFormat.kind(frames.buffer(frame), frames.base(frame)) != PageFormat.UNUSED) {
                finisher.finish(uncounted, frames.page(frame), generation);
                caching.noteUsed(frames.page(frame));
            }
        }

        frames.writeTo(file, generation);
        filledPages = 0;
        while (spareCount > 0) {
            space.free(sparePages[--spareCount]);
        }
        generation = ++lastGeneration;
    }

    /** Grows the file to make the reserve whole. Returns false if the disk is full. */
    public boolean refillReserve() {
        return space.sparePages() >= 0 || addFreePages(-space.sparePages());
    }

    /** Grows the file. Returns false, with nothing changed, if the disk is full. */
    public boolean addFreePages(int count) {
        int firstPage = space.pageCount();
        try (PageStream blanks = stream()) {
            for (int i = 0; i < count; i++) {
                blanks.next(space.extend(), PageFormat.UNUSED);
            }
            blanks.finish();
        } catch (RuntimeException failure) {
            space.shrinkTo(firstPage);
            if (failure instanceof StoreFullException) {
                return false;
            }
            throw failure;
        }
        for (int page = firstPage; page < firstPage + count; page++) {
            space.free(page);
        }
        return true;
    }
}
