package dev.tidemark.races;

/** Seeded histories in which users' calls land between the start of a handler and its commit. */
public enum RaceRun {
    TIMERS,
    DRAIN,
    BACKFILL,
    EXPIRING_MAP;

    private static final int STEPS = 80;

    private Model newModel(World world) {
        return switch (this) {
            case TIMERS -> new TimerModel(world);
            case DRAIN -> new DrainModel(world);
            case BACKFILL -> new BackfillModel(world);
            case EXPIRING_MAP -> new ExpiringMapModel(world);
        };
    }

    /** Runs one history of each workflow, and returns how many that is. */
    public static long runAll(long seed) {
        for (RaceRun workflow : values()) {
            workflow.run(seed);
        }
        return values().length;
    }

    void run(long seed) {
        try (World world = new World(seed)) {
            try {
                Model model = newModel(world);
                for (int step = 0; step < STEPS; step++) {
                    model.step();
                    world.rethrowHandlersFailure();
                    model.compare();
                }
                model.finish();
                world.rethrowHandlersFailure();
                model.compare();
                world.store.verify();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(
                        "%s, seed %d: %s%nReplay it with -Dtest=WorkflowRacesTest -Draces.seed=%d. It ended:%n%s"
                                .formatted(this, seed, e.getMessage(), seed, world.traceEnd()),
                        e);
            }
        }
    }
}
